import { isIP } from "node:net";
import { ModelError } from "../model.ts";

/** The URL of a route, from an endpoint's address as people type it. */
export function routeUrl(
  address: string,
  route: "chat/completions" | "embeddings" | "models",
): URL {
  const url = parseAddress(address.trim());
  url.pathname = `${basePath(url)}/${route}`;
  url.hash = "";
  return url;
}

/** The URLs to try for a classifier, likeliest first. A full route is used as given. */
export function judgeRoutes(address: string): URL[] {
  const url = parseAddress(address.trim());
  const at = (pathname: string) => Object.assign(new URL(url), { pathname, hash: "" });
  const path = tidyPath(url);
  if (/\/(decisions|systemone)$/.test(path)) return [at(path)];
  const base =
    path.replace(/(\/(chat|completions|v1|responses|alpha))+$/, "") ||
    (url.hostname === "openrouter.ai" ? "/api" : "");
  return [at(`${base}/v1/systemone`), at(`${base}/alpha/decisions`)];
}

function parseAddress(address: string): URL {
  const hasScheme = address.includes("://");
  const url = URL.parse(hasScheme ? address : `http://${address}`);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ModelError("unreachable", "The model's address is not a valid http or https URL.");
  }
  return hasScheme || looksLocal(url) ? url : new URL(`https://${address}`);
}

function looksLocal({ hostname, port }: URL): boolean {
  return port !== "443" && (port !== "" || isIP(hostname) !== 0 || !hostname.includes("."));
}

const tidyPath = ({ pathname }: URL) => pathname.replace(/\/+/g, "/").replace(/\/$/, "");

function basePath(url: URL): string {
  const path = tidyPath(url);
  // A full route keeps its base as given, which is how a host names an unversioned one.
  const base = path.replace(/\/(chat\/completions|embeddings|models)$/, "");
  if (base !== path || /\/v\d+[a-z\d]*(\/|$)/.test(path)) return base;
  return url.hostname === "openrouter.ai" ? "/api/v1" : `${path}/v1`;
}
