import { type Json, parseJson, stringifyJson } from "../../base/json.ts";
import { storedPrefix } from "../rows.ts";
import type { ValueStore } from "../store.ts";
import type { Connection } from "./connection.ts";
import type { Database } from "./database.ts";
import { checkpoint } from "./room.ts";

const LIVE = "(expires_at IS NULL OR expires_at > ?)";
// No UTF-8 text holds the byte FF, so it sorts after every key with the prefix.
const UNDER_PREFIX = "space = ?1 AND key >= ?2 AND key < ?2 || x'ff'";
// The index serves one pair of bounds, which must be those of the range.
const IN_RANGE = "space = ?1 AND instr(key, ?2) = 1 AND key > ?3 AND key < ?4";

function get(sql: Connection, space: string, key: string): Json | undefined {
  const row = sql.row<[string]>(
    `SELECT value FROM entries WHERE space = ? AND key = ? AND ${LIVE}`,
    space,
    JSON.stringify(key),
    Date.now(),
  );
  return row && parseJson(row[0]);
}

export function removeExpired(sql: Connection): void {
  sql.run("DELETE FROM entries WHERE expires_at <= ?", Date.now());
}

function put(sql: Connection, space: string, key: string, json: string, ttlSeconds?: number): void {
  removeExpired(sql);
  const expiresAt = ttlSeconds === undefined ? null : Date.now() + ttlSeconds * 1000;
  sql.run("REPLACE INTO entries VALUES (?, ?, ?, ?)", space, JSON.stringify(key), expiresAt, json);
}

export function valuesOn(database: Database): ValueStore {
  return {
    get: (space, key) => database.read((sql) => get(sql, space, key)),
    async set(space, key, value, ttlSeconds) {
      const json = stringifyJson(value);
      await database.write((sql) => put(sql, space, key, json, ttlSeconds));
    },
    async update(space, key, change, ttlSeconds) {
      // What `change` throws is the caller's error, and no fault of the store.
      const work = (sql: Connection) => {
        const old = get(sql, space, key);
        let json: string;
        try {
          json = stringifyJson(change(old));
        } catch (error) {
          return { error };
        }
        put(sql, space, key, json, ttlSeconds);
        return undefined;
      };
      // Each model call updates two balances, which would otherwise take a commit each and cut the runs' shared one short.
      const refusal = await database.write(work, { shared: true });
      if (refusal) throw refusal.error;
    },
    async list(space, keyPrefix = "", range) {
      const prefix = storedPrefix(keyPrefix);
      const rows = await database.read((sql) =>
        range
          ? sql.rows<[string, string]>(
              `SELECT key, value FROM entries WHERE ${IN_RANGE} AND ${LIVE} ORDER BY key LIMIT ?`,
              space,
              prefix,
              JSON.stringify(range.after),
              JSON.stringify(range.before),
              Date.now(),
              range.limit,
            )
          : sql.rows<[string, string]>(
              `SELECT key, value FROM entries WHERE ${UNDER_PREFIX} AND ${LIVE} ORDER BY key`,
              space,
              prefix,
              Date.now(),
            ),
      );
      return (rows ?? []).map(([key, value]) => ({ key: JSON.parse(key), value: parseJson(value) }));
    },
    async delete(space, keyPrefix = "") {
      if (!(await database.read(() => true))) return 0;
      const deleted = await database.write((sql) => {
        removeExpired(sql);
        return sql.run(`DELETE FROM entries WHERE ${UNDER_PREFIX}`, space, storedPrefix(keyPrefix));
      });
      // The write-ahead log would otherwise keep a deleted key until it is written over.
      if (deleted > 0) await database.read(checkpoint);
      return deleted;
    },
  };
}
