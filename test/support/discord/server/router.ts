/**
 * Declares a route such as "GET /channels/:channel". Its handler returns the JSON to answer with,
 * or nothing for 204. Options: `bucket`, `open` (needs no bot token), `interaction` (exempt from
 * the global limit), `status` (in place of 200) and `when` (a further condition on the request).
 */
export function route(line, handle, options = {}) {
  const [method, template] = line.split(" ");
  const source = template.replace(/:(\w+)/g, (_, name) =>
    name === "token" || name === "target" ? `(?<${name}>[^/]+)` : `(?<${name}>\\d+)`,
  );
  return { method, pattern: new RegExp(`^${source}$`), handle, ...options };
}

/** Finds the request's route and fills in its `params`. */
export function findRoute(routes, request) {
  return routes.find(({ method, pattern, when }) => {
    const match = method === request.method && pattern.exec(request.path);
    if (!match) return false;
    request.params = { ...match.groups };
    return when?.(request) ?? true;
  });
}
