// Parrot is an engine that exists only here. Its "program" is the number of its version.
import { FlagSyntax } from "../../../src/engines/flags.ts";
import { defineEngine, genericTraits } from "../../../src/engines/generic.ts";

export const parrotFlags = new FlagSyntax({ aliases: { "-k": "--keep-spaces" } });

const traits = { ...genericTraits, id: "parrot", title: "Parrot" };

function sortFlags(args) {
  const names = parrotFlags.list(args).map(({ name }) => name);
  return {
    templateFile: parrotFlags.value(args, "--template"),
    passed: names.filter((name) => name === "--keep-spaces"),
    leftOut: names.filter((name) => !["", "--keep-spaces", "--template"].includes(name)),
  };
}

export const parrotEngine = defineEngine({
  traits,
  loadPrograms: async () => (await import("./program.js")).parrotSupport,
  replay: {
    option: "parrot",
    flag: "parrot",
    takes: "a version",
    placeholder: "VERSION",
    help: "Replay raw output on this version of Parrot",
    runs: "Parrot's parser",
    sortFlags,
    async load() {
      const { createParrotTarget } = await import("./target.js");
      return (request) => ({ target: createParrotTarget(request, traits) });
    },
  },
});
