import { unescape as decode } from "node:querystring";

export const isPostgres = (url: string): boolean => /^postgres(ql)?:\/\//.test(url);

export const sqlitePath = (url: string): string => url.replace(/^sqlite:\/\//, "");

/** Where a database is, without its login. */
export function databaseLocation(url: string): string {
  if (!isPostgres(url)) return sqlitePath(url);
  const { host, pathname } = new URL(url);
  return host + pathname;
}

/** A database's password, both as written in its URL and decoded, to redact from logs. */
export function databaseSecrets(url: string): string[] {
  if (!isPostgres(url)) return [];
  const { password, search, searchParams } = new URL(url);
  const written = [password, /[?&]password=([^&]*)/.exec(search)?.[1] ?? ""];
  const meant = [decode(password), searchParams.get("password") ?? ""];
  return [...written, ...meant].filter(Boolean);
}
