/** A failure that its message explains in full, so it is shown without a stack trace. */
export class UserError extends Error {}
