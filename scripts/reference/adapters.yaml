# When to use each adapter. Each also needs a section in docs/reference/adapters.md.
merge-system: A template refuses or drops a system or developer message that is not the first message.
flatten-tools: The server refuses or leaves out tools that are not plain functions.
rename-parameters: A template that you cannot change leaves out a parameter that has the name of a schema's keyword.
relax-schemas: The server cannot make a grammar of a valid schema.
keep-reasoning: Your client does not send a reply's reasoning back.
keep-call-ids: Your client rewrites the ids of calls.
tools-before-format: A request has both tools and a response format, and the server's grammar then allows no call.
retry-empty: The model now and then ends its turn with no answer and no call.
