import { z } from "zod";
import type { JsonObject } from "../base/json.ts";
import { propertiesOf, requiredOf } from "../base/schema.ts";
import type { Route } from "./route.ts";
import { NAMED } from "./shapes.ts";

const refTo = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const asJson = (schema: object) => ({ "application/json": { schema } });
const names = new Map<unknown, string>(Object.entries(NAMED).map(([name, schema]) => [schema, name]));

/** Named shapes become references, but for the one that is being defined. */
function schemaOf(shape: z.ZodType, defining = false): JsonObject {
  const { $schema: _, ...schema } = z.toJSONSchema(shape, {
    io: "input",
    override({ zodSchema, jsonSchema, path }) {
      const { def } = zodSchema._zod;
      const name = names.get(def.type === "optional" ? def.innerType : zodSchema);
      if (!name || (defining && path.length === 0)) return;
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      Object.assign(jsonSchema, refTo(name));
    },
  });
  return schema as JsonObject;
}

function operationOf(route: Route, path: string): object {
  const query = route.query && schemaOf(route.query);
  const string = { type: "string" };
  const parameters = [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: string,
    })),
    ...Object.entries(propertiesOf(query)).map(([name, schema]) => ({
      name,
      in: "query",
      required: requiredOf(query).includes(name),
      schema,
    })),
    ...Object.entries(route.headers ?? {}).map(([name, description]) => ({
      name,
      in: "header",
      description,
      schema: string,
    })),
  ];
  const content = route.rawBody ? { [route.rawBody]: {} } : route.body && asJson(schemaOf(route.body));
  const replies = Object.entries(route.replies).map(([status, reply]) => [
    status,
    {
      description: status === "202" ? "Begun, and going on" : "Done",
      content: typeof reply === "string" ? { [reply]: {} } : asJson(schemaOf(reply)),
    },
  ]);
  return {
    operationId: route.name,
    summary: route.summary,
    security: [{ token: route.right ? [route.right] : [] }],
    parameters,
    requestBody: content && { required: true, content },
    responses: {
      ...Object.fromEntries(replies),
      default: { description: "Refused or failed", content: asJson(refTo("Refusal")) },
    },
  };
}

export function openApiOf(routes: Route[], version: string): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const [method = "", path = ""] = route.at.split(" ");
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: operationOf(route, path) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Skillwinch", version },
    servers: [{ url: "." }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: Object.fromEntries(
        Object.entries(NAMED).map(([name, shape]) => [name, schemaOf(shape, true)]),
      ),
    },
  };
}
