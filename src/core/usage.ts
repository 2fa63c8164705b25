/** What an exchange took, as `--json` writes it. A figure that the server did not give is left out. */
export interface Usage {
  prompt_tokens?: number;
  /** Those of the prompt's tokens that came from the server's cache. */
  cached_tokens?: number;
  completion_tokens?: number;
  context_size?: number;
  /** The tokens that the turn before had already processed, and that the server processed again. */
  reprocessed_tokens?: number;
  reprocessed_seconds?: number;
}
