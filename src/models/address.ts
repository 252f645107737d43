import { isIP } from "node:net";
import { ModelError } from "./chat.ts";

/** The URL of a route, from an endpoint's address as people type it. */
export function routeUrl(address: string, route: "chat/completions" | "models"): URL {
  const url = parseAddress(address.trim());
  url.pathname = `${basePath(url)}/${route}`;
  url.hash = "";
  return url;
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

function basePath({ hostname, pathname }: URL): string {
  const path = pathname.replace(/\/+/g, "/").replace(/\/$/, "");
  // A whole route is taken at its word: that is how an unusual base is given.
  const base = path.replace(/\/(chat\/completions|models)$/, "");
  if (base !== path || /\/v\d+[a-z\d]*(\/|$)/.test(path)) return base;
  return hostname === "openrouter.ai" ? "/api/v1" : `${path}/v1`;
}
