export const EXIT = { conforms: 0, differs: 1, couldNotRun: 2, untestable: 125 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
