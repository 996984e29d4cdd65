// Finds the time zone that a calendar means by a TZID.
import windows from "cldr-core/supplemental/windowsZones.json" with { type: "json" };
import { FixedOffsetZone, IANAZone, type Zone } from "luxon";

/** CLDR gives each Windows zone's main IANA zone under the territory 001, the world. */
const IANA_BY_WINDOWS = new Map(
  windows.supplemental.windowsZones.mapTimezones
    .filter(({ mapZone }) => mapZone._territory === "001")
    .map(({ mapZone }) => [mapZone._other.toLowerCase(), mapZone._type]),
);

/** The zone that an IANA name stands for. */
export function ianaZone(tzid: string): Zone | undefined {
  // Some calendars put their own prefix before the name: "/mozilla.org/20050126_1/Asia/Shanghai".
  const zone = IANAZone.create(tzid.replace(/^\/(?:[a-z\d][^/]*\/)*(?:Tzfile\/)?/, ""));
  // Node.js takes CST for Chicago and BST for Dhaka, though each stands for several zones.
  return zone.isValid && !/^[ABCIS]ST$/i.test(tzid) ? zone : undefined;
}

/** The zone that a Windows name, or an offset such as GMT+8, stands for. */
export function otherZone(tzid: string): Zone | undefined {
  const name = tzid.toLowerCase().replace("tzone://microsoft/", "");
  const iana = IANA_BY_WINDOWS.get(name);
  const offset = name.replace(/^gmt/, "utc").replace(/(?<=[+-]\d\d)\d\d$/, ":$&");
  return iana ? IANAZone.create(iana) : (FixedOffsetZone.parseSpecifier(offset) ?? undefined);
}
