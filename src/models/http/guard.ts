import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { buildConnector } from "undici";
import { ModelError } from "../chat.ts";

function subnets(family: "ipv4" | "ipv6", ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [network = "", bits] = range.split("/");
    list.addSubnet(network, Number(bits), family);
  }
  return list;
}

const SPECIAL_V4 = subnets("ipv4", [
  ...["0.0.0.0/8", "127.0.0.0/8"], // This machine.
  ...["10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16"], // Private networks.
  ...["169.254.0.0/16", "168.63.129.16/32"], // Link-local, and Azure's service for its machines.
  ...["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"], // Documentation.
  ...["192.0.0.0/24", "192.88.99.0/24", "198.18.0.0/15", "224.0.0.0/3"], // Reserved and multicast.
]);

/** Loopback, link-local, unique-local, mapped and NAT64 addresses all lie outside it. */
const GLOBAL_V6 = subnets("ipv6", ["2000::/3"]);

/** Teredo and 6to4, which wrap an IPv4 address, and documentation. */
const SPECIAL_V6 = subnets("ipv6", ["2001::/23", "2002::/16", "2001:db8::/32", "3fff::/20"]);

/** False too for anything that is not an IP address in its usual spelling. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, "ipv4");
  return (
    isIP(address) === 6 && GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6")
  );
}

/** The address that a URL's host name spells out, if it does. `URL` has undone odd spellings. */
export function literalAddress(hostname: string): string | undefined {
  const bare = hostname.replace(/^\[(.*)\]$/, "$1");
  return isIP(bare) ? bare : undefined;
}

export class PrivateAddress extends ModelError {
  constructor() {
    super("unreachable", "The endpoint or its proxy has a private address, which is not allowed.");
  }
}

/** The addresses that a host may be dialled at. Throws `PrivateAddress` if it may not. */
export type Guard = (hostname: string) => Promise<[LookupAddress, ...LookupAddress[]]>;

type Resolver = (hostname: string) => Promise<LookupAddress[]>;

export function publicOnly(resolve: Resolver = (name) => lookup(name, { all: true })): Guard {
  return async (hostname) => {
    const address = literalAddress(hostname);
    const found = address ? [{ address, family: isIP(address) }] : await resolve(hostname);
    const [first, ...rest] = found;
    if (!first || !found.every((it) => isPublicAddress(it.address))) throw new PrivateAddress();
    return [first, ...rest];
  };
}

/** Dials the very addresses that the guard passed, so a name cannot change its answer in between. */
export function guardedConnector(guard: Guard): buildConnector.connector {
  const connect = buildConnector({
    lookup(hostname, { all }, done) {
      guard(hostname).then(
        (found) => (all ? done(null, found) : done(null, found[0].address, found[0].family)),
        (error: Error) => done(error, []),
      );
    },
  });
  return (options, done) => {
    // Node looks no literal address up.
    const passed = literalAddress(options.hostname) ? guard(options.hostname) : Promise.resolve();
    passed.then(() => connect(options, done)).catch((error: Error) => done(error, null));
  };
}

/** A `host:port` for a proxy to connect to, with an address that the guard passed for its host. */
export async function guardedTarget(guard: Guard, target: string): Promise<string> {
  const colon = target.lastIndexOf(":");
  const found = await guard(target.slice(0, colon));
  const { address, family } = found.find((it) => it.family === 4) ?? found[0];
  return (family === 6 ? `[${address}]` : address) + target.slice(colon);
}
