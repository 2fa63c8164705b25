/** The variables that all tests, and the programs that they start, run with. */
export const TEST_ENVIRONMENT = {
  // Whatever -t says, a server's maths libraries start a thread for each core, and these spin while they wait.
  OMP_NUM_THREADS: "1",
  MKL_NUM_THREADS: "1",
  KMP_BLOCKTIME: "0",
  // Tests stay on loopback. Node would read these certificates at every start, which can take twice as long as the rest of it.
  NODE_EXTRA_CA_CERTS: "",
};
