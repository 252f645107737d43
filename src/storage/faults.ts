/** How long to leave a database that is full or locked before trying it again. */
export const STORAGE_RETRY_MS = 10_000;

export function faultCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** The database itself failed, so the same work may succeed later. */
export const isStorageFault = (error: unknown): boolean =>
  faultCode(error)?.startsWith("SQLITE_") ?? false;
