/** One connection of the caller's own, so that it can hold a transaction or a lock. */
export interface Session {
  /** Values are `$1`, `$2` and so on, in order of first use. */
  query(sql: string, values?: readonly unknown[]): Promise<unknown[]>;
  /** Rolls back what has not been committed. */
  close(): Promise<void>;
}

export async function using<T>(
  opening: Promise<Session>,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await opening;
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}

/** Long enough to settle a race between two starts, or to outlast a process that is exiting. */
export const LOCK_WAIT_MS = 250;

/** A database, or some shards of it, held for this process. */
export interface Claim {
  release(): Promise<void>;
  /** Resolves if another process has taken it meanwhile. */
  lost: Promise<Error>;
}

/** The shards that a process runs, out of `count`. */
export interface Shards {
  ids: readonly number[];
  count: number;
}

export const UNSHARDED: Shards = { ids: [0], count: 1 };
