/** Something of the request that the prompt does not show as it should. */
export interface Gap {
  /** The model cannot work without it. */
  grave: boolean;
  what: string;
  /** Where it stands, and its text. */
  in: string;
  text: string;
  offset?: number;
}
