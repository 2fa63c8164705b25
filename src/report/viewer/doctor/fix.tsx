// A fix: what it changes, and how to apply it where the server is set up.
import type { Fix } from "../../../core/diagnosis.js";
import type { Instruction } from "../../../core/instructions.js";
import type { Hunk } from "../../page/about.js";
import { Command } from "../parts/command.js";
import { Text } from "../parts/text.js";
import { Part, Remarks, Sentences } from "./parts.js";
import { TemplateDiff } from "./template-diff.js";

const PLACES = {
  puppet: "tried with a scripted model",
  live: "tried on the live model",
  recording: "tried on the recorded reply",
};

interface HowToProps {
  instructions: Instruction[];
  checkCommand?: string;
  /** What the buttons call it. */
  name: string;
}

export function HowTo({ instructions, checkCommand, name }: HowToProps) {
  const all = instructions.flatMap(({ commands = [] }) => commands);
  const nameOf = (line: string): string =>
    all.length > 1 ? `step ${all.indexOf(line) + 1} of ${name}` : name;
  return (
    <>
      {instructions.map(({ text, excerpt, commands = [] }, index) => (
        <div key={index} class="instruction">
          {text && (
            <p>
              <Text prose text={text} />
            </p>
          )}
          {excerpt && (
            <pre class="excerpt">
              <Text prose text={excerpt.trimEnd()} />
            </pre>
          )}
          {commands.map((line) => (
            <Command key={line} line={line} name={nameOf(line)} />
          ))}
        </div>
      ))}
      {checkCommand && (
        <div class="instruction">
          <p>To check it afterwards:</p>
          <Command line={checkCommand} name={`the check after ${name}`} />
        </div>
      )}
    </>
  );
}

export function FixPart({
  title,
  name,
  fix,
  hunks,
}: {
  title: string;
  name: string;
  fix: Fix;
  hunks?: Hunk[];
}) {
  const { steps, command, instructions = [{ text: "", commands: command ? [command] : [] }] } = fix;
  return (
    <Part title={title} hint={PLACES[fix.verified_on]}>
      <Sentences items={steps} />
      <HowTo instructions={instructions} checkCommand={fix.check_command} name={name} />
      <Remarks items={fix.caveats} />
      {fix.template && hunks && <TemplateDiff file={fix.template} hunks={hunks} />}
    </Part>
  );
}
