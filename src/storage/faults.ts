/** How long to leave a database that is full or locked before trying it again. */
export const STORAGE_RETRY_MS = 10_000;

export function faultCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Marks what Postgres threw. Alone, a broken connection would look like anyone else's. */
export class PostgresFault extends Error {
  override readonly name = "PostgresFault";
  readonly code: string;

  constructor(cause: unknown) {
    const code = faultCode(cause) ?? "CONNECTION";
    super((cause instanceof Error && cause.message) || code, { cause });
    this.code = `POSTGRES_${code}`;
  }
}

/** The database itself failed, so the same work may succeed later. Classes 22 and 54 never will. */
export const isStorageFault = (error: unknown): boolean =>
  /^(SQLITE_|POSTGRES_(?!22|54))/.test(faultCode(error) ?? "");
