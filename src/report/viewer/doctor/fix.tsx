// A fix: what it changes, and how to apply it where the server is set up.
import type { Fix } from "../../../core/diagnosis.js";
import type { Hunk } from "../../page/about.js";
import { Command } from "../parts/command.js";
import { Prose } from "../parts/text.js";
import { asRemarks, Part } from "./parts.js";
import { TemplateDiff } from "./template-diff.js";

const PLACES = {
  puppet: "tried with a scripted model",
  live: "tried on the live model",
  recording: "tried on the recorded reply",
};

interface HowToProps extends Pick<Fix, "instructions" | "check_command"> {
  /** What the buttons call it. */
  name: string;
}

export function HowTo({ instructions = [], check_command, name }: HowToProps) {
  const all = instructions.flatMap(({ commands = [] }) => commands);
  const nameOf = (line: string): string =>
    all.length > 1 ? `step ${all.indexOf(line) + 1} of ${name}` : name;
  return (
    <>
      {instructions.map(({ text, excerpt, commands = [] }, index) => (
        <div key={index} class="instruction">
          {text && <Prose text={text} />}
          {excerpt && <Prose as="pre" class="excerpt" text={excerpt.trimEnd()} />}
          {commands.map((line) => (
            <Command key={line} line={line} name={nameOf(line)} />
          ))}
        </div>
      ))}
      {check_command && (
        <div class="instruction">
          <p>To check it afterwards:</p>
          <Command line={check_command} name={`the check after ${name}`} />
        </div>
      )}
    </>
  );
}

interface Props {
  title: string;
  name: string;
  fix: Fix;
  hunks?: Hunk[];
}

export function FixPart({ title, name, fix, hunks }: Props) {
  const { steps, command, instructions = [{ text: "", commands: command ? [command] : [] }] } = fix;
  return (
    <Part title={title} hint={PLACES[fix.verified_on]} sentences={steps}>
      <HowTo instructions={instructions} check_command={fix.check_command} name={name} />
      {asRemarks(fix.caveats)}
      {fix.template && hunks && <TemplateDiff file={fix.template} hunks={hunks} />}
    </Part>
  );
}
