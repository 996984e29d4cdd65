import { BlockList, isIP } from "node:net";
import { SkillwinchError } from "../../base/errors.ts";
import { once } from "../../base/package.ts";
import type { Permissions } from "../../skill/manifest.ts";
import { howToAllow, type Refused } from "../owner.ts";

export type HostRuling = "allowed" | "denied" | "unlisted" | "private";

// From the IANA registries of special-purpose addresses.
const THIS_MACHINE =
  "0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 ::/127 fe80::/10 100.100.100.200/32 fd00:ec2::254/128";
const NOT_PUBLIC = `${THIS_MACHINE} 10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
  192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 168.63.129.16/32
  2001::/23 2001:db8::/32 2002::/16 3fff::/20`;

const familyOf = (address: string) => (address.includes(":") ? "ipv6" : "ipv4");

function ranges(text: string): (address: string) => boolean {
  const list = once(() => {
    const made = new BlockList();
    for (const [first = "", bits] of text.split(/\s+/).map((range) => range.split("/"))) {
      made.addSubnet(first, Number(bits), familyOf(first));
    }
    return made;
  });
  return (address) => list().check(address, familyOf(address));
}

const isThisMachine = ranges(THIS_MACHINE);
const isReserved = ranges(NOT_PUBLIC);
const isGlobalV6 = ranges("2000::/3");

/** One spelling for each host: lower case, ASCII, addresses in standard form. Empty if it is no host. */
export function canonicalHost(host: string): string {
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  const url = `http://${bare.includes(":") ? `[${bare}]` : bare}`;
  if (/[/\\?#@%\s]/.test(bare) || !URL.canParse(url)) return "";
  const name = new URL(url).hostname.replace(/^\[|[\].]$/g, "");
  // An IPv4 address inside an IPv6 one, mapped or by NAT64.
  const [, high, low] = /^(?:::ffff|64:ff9b:):([\da-f]{1,4}):([\da-f]{1,4})$/.exec(name) ?? [];
  return high && low ? canonicalHost(`0x${high}${low.padStart(4, "0")}`) : name;
}

export function isPublicAddress(text: string): boolean {
  const address = canonicalHost(text);
  if (!isIP(address) || isReserved(address)) return false;
  return isIP(address) === 4 || isGlobalV6(address);
}

export const loopbackAsOne = (host: string) => (host === "127.0.0.1" || host === "::1" ? "localhost" : host);

export function splitRule(rule: string): { pattern: string; port?: number } {
  const [, pattern = rule, port] = /^(.*):(\d+)$/.exec(rule) ?? [];
  return { pattern, port: port === undefined ? undefined : Number(port) };
}

function names(pattern: string, host: string): boolean {
  if (pattern.startsWith("*.")) return !isIP(host) && host.endsWith(`.${canonicalHost(pattern.slice(2))}`);
  return pattern !== "*" && loopbackAsOne(canonicalHost(pattern)) === loopbackAsOne(host);
}

/**
 * Whether a skill may reach `host`. Without `address`, "allowed" only means that the name may be
 * looked up: ask again with each address, and connect to that address. No `port` stands for any.
 */
export function judgeHost(
  network: Permissions["network"],
  host: string,
  port: number | undefined,
  address?: string,
): HostRuling {
  const name = canonicalHost(host);
  const ip = address === undefined ? (isIP(name) ? name : undefined) : canonicalHost(address);
  if (name === "" || ip === "") return "unlisted";
  const deny = network.deny.map(splitRule).filter((rule) => (rule.port ?? port) === port);
  const allow = network.allow.map(splitRule).filter((rule) => !port || (rule.port ?? port) === port);
  const lists = (rules: typeof allow, what?: string) =>
    !!what && rules.some(({ pattern }) => names(pattern, what));
  const hasStar = (rules: typeof allow) => rules.some(({ pattern }) => pattern === "*");

  if (lists(deny, name) || lists(deny, ip)) return "denied";
  if (lists(allow, ip)) return "allowed";
  if (lists(allow, name)) {
    // A named host may be on the intranet, but its DNS can't point at this machine or its cloud metadata.
    const isLocalName = name.endsWith(".localhost");
    return ip && isThisMachine(ip) && !isLocalName ? "private" : "allowed";
  }
  // `deny: ["*"]` beside a list means "and nothing else".
  if (!hasStar(allow)) return "unlisted";
  if (hasStar(deny)) return "denied";
  return ip && !isPublicAddress(ip) ? "private" : "allowed";
}

export function hostRefusal(
  owner: Refused,
  verdict: HostRuling,
  host: string,
  port?: number,
  address = host,
) {
  const withPort = (name: string) => `${isIP(name) === 6 ? `[${name}]` : name}${port ? `:${port}` : ""}`;
  const start = `${owner.name} may not connect to ${withPort(host)}`;
  if (verdict === "denied") {
    return new SkillwinchError(
      "SKILL_PERMISSION_DENIED",
      `${start}, which is under permissions.network.deny`,
      { host },
    );
  }
  const rule = withPort(verdict === "private" ? address : host);
  const add = `permissions: { network: { allow: [${JSON.stringify(rule)}] } }`;
  const why = verdict === "private" ? `, since ${address} isn't a public address` : "";
  return new SkillwinchError(
    "SKILL_PERMISSION_DENIED",
    `${start}${why}. ${howToAllow(owner, { hosts: [rule] }, add)}`,
    { host, host_rule: rule, add },
  );
}
