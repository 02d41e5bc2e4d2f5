package dflow.flink;

/** Why a job failed, in dflow's words, with the exit status that a native job would have. */
final class Failure extends RuntimeException {
    static final int BAD_DATA = 1, BAD_USAGE = 2, OUTSIDE = 3, OUTPUT_CLOSED = 141;
    private static final long serialVersionUID = 1;

    final int status;

    Failure(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
