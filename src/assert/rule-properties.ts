/** What other code may want to know of a rule. Each rule declares its own, so that nothing keeps a list of ids. */
export interface RuleProperties {
  /** It looks at the request and its prompt, and never at the reply. */
  readsOnlyRequest?: boolean;
  /** It does not depend on the reply, and so still holds where the grammar refused the output. */
  holdsWithoutReply?: boolean;
  /** It needs no particular output, so a plain answer can show it. */
  needsNoOutput?: boolean;
  /** It also looks at a reply that the client left before its end. */
  judgesAbandoned?: boolean;
  /** It compares a request with the reply before it. */
  spansTurns?: boolean;
  /** It is about the tokens of a prompt, which show best beside those of the other turns. */
  countsTokens?: boolean;
  /** It finds how a client, a template or a server always works, and not what the model wrote this time. */
  findsHabit?: boolean;

  /** It finds a reply that is not what the model wrote. */
  findsMisreading?: boolean;
  /** What it finds is missing from the prompt. */
  findsPromptLoss?: boolean;
  /** It finds an output that the server's grammar should have forbidden. */
  findsUnconstrainedOutput?: boolean;
  /** It finds that the server answered with an error, in place of a reply or in the middle of one. */
  findsServerFailure?: boolean;

  /** It counts whichever layer it blames, and whatever it follows from. */
  alwaysCounts?: boolean;
  /** Its only evidence is the reference parser's reading. */
  restsOnReading?: boolean;
  /** `likely`: without the raw output, it is more often the model's doing. `never`: no output excuses it. */
  modelsChoice?: "likely" | "never";
  /** Its warnings often come before a failure, and a cure may be at hand. */
  warningIsWorthCuring?: boolean;
}

/** The properties that all rules on the request have. */
export const ON_REQUEST = {
  readsOnlyRequest: true,
  holdsWithoutReply: true,
  needsNoOutput: true,
  findsHabit: true,
} satisfies RuleProperties;
