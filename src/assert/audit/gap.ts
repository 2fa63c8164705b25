/** Something of the request that the prompt does not show as it should. */
export interface Gap {
  /** The model cannot work without it. */
  grave: boolean;
  /** It changes what the model is told, so it fails even a case that is there to test a parser. */
  failsAnyCase?: boolean;
  /** Set where the prompt does not show whether the server or the template did it: what may have happened. */
  doubt?: string;
  what: string;
  /** Where it stands, and its text. */
  in: string;
  text: string;
  offset?: number;
}
