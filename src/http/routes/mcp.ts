import { route } from "../route.ts";

export const mcpRoute = route({
  at: "POST /mcp",
  name: "mcp",
  summary: "The Model Context Protocol, on streamable HTTP",
  // So that a wrong body is refused in JSON-RPC's own terms.
  rawBody: "application/json",
  replies: { 200: "application/json" },
  async handle({ access, shared, request }) {
    const [{ answerMcp }, { sessionFor }] = await Promise.all([
      import("../../mcp/http.ts"),
      import("../../mcp/session.ts"),
    ]);
    return answerMcp(sessionFor(shared, access.principal), request, shared.maxBodyBytes);
  },
});
