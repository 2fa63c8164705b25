/** Whatever -t says, a server's maths libraries start a thread for each core, and these spin while they wait. */
export const ONE_THREAD = { OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1", KMP_BLOCKTIME: "0" };
