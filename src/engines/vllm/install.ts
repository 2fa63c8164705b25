/** The oldest release that replay was tried on. */
export const TRIED_VERSION = "0.35.0";

export const HOW_TO_INSTALL = `Install vLLM ${TRIED_VERSION} or later with: pip install --upgrade vllm`;
