/** The label of a shell job's post, and of the job among a session's background work. */
export const JOB_LABEL = 'Job';
