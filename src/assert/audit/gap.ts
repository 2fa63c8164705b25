/** Something of the request that the prompt does not show as it should. */
export interface Gap {
  /** The model cannot work without it. */
  grave: boolean;
  /** It depends on whether the server hands the template a string or an object, which the prompt does not show. */
  unsettled?: boolean;
  what: string;
  /** Where it stands, and its text. */
  in: string;
  text: string;
  offset?: number;
}
