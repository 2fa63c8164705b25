// A fault as data. Its words are written from its code and its parameters, and nothing depends on them.

export type Params = Record<string, string | number | boolean | string[] | undefined>;

export interface Fault {
  /** Names the kind of fault, within its rule. */
  code: string;
  params: Params;
  message: string;
  /** The parameters that tell it from another fault of its kind. */
  identity: Params;
}

/**
 * Declares a kind of fault. `identifiedBy` lists the parameters that go into its fingerprint. Baselines store those,
 * so they must hold no offset, id, path or text of the model's.
 */
export function defineFault<P extends Params>(
  code: string,
  describe: (params: P) => string,
  identifiedBy: (keyof P & string)[] = [],
): (params: P) => Fault {
  return (params) => ({
    code,
    params,
    message: describe(params),
    identity: Object.fromEntries(identifiedBy.map((name) => [name, params[name]])),
  });
}

/** A kind of fault that has no parameters. */
export const fixedFault = (code: string, message: string): Fault => ({
  code,
  params: {},
  message,
  identity: {},
});

/** Something that may cure a fault, or for `investigate`, that would show more of it. None has been tried. */
export interface Remedy {
  kind: "server-flag" | "build" | "template" | "adapter" | "client" | "investigate";
  code: string;
  /** For `server-flag`, the words to give the server. For `adapter`, those to give `conform proxy`. */
  args?: string[];
  params?: Params;
}

/** A remedy, with the sentence that suggests it. */
export interface Advice extends Remedy {
  text: string;
}

const adviceOfKind =
  (kind: Remedy["kind"]) =>
  (code: string, text: string, params?: Remedy["params"]): Advice => ({ kind, code, params, text });

export const changeClient = adviceOfKind("client");
export const changeTemplate = adviceOfKind("template");
export const changeBuild = adviceOfKind("build");
export const investigate = adviceOfKind("investigate");

export const tryOtherBuild = (text: string): Advice => changeBuild("other-build", text);
