/** How long to leave a database that is full or locked before trying it again. */
export const STORAGE_RETRY_MS = 10_000;

export function faultCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Wraps an error from Postgres, whose broken connection would otherwise look like any other. */
export class PostgresFault extends Error {
  override readonly name = "PostgresFault";
  readonly code: string;

  constructor(cause: unknown) {
    const code = faultCode(cause) ?? "CONNECTION";
    super((cause instanceof Error && cause.message) || code, { cause });
    this.code = `POSTGRES_${code}`;
  }
}

/**
 * Whether the database itself failed, so that the same work may succeed later. Postgres's error
 * classes 22 (bad data) and 54 (too large) are left out, since they would recur.
 */
export const isStorageFault = (error: unknown): boolean =>
  /^(SQLITE_|POSTGRES_(?!22|54))/.test(faultCode(error) ?? "");
