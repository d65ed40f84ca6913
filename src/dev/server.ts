import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { HttpHandler, mount } from "agentflow/http";
import { UserError } from "../project/errors.ts";
import { apiEndpoints, explain } from "./api.ts";
import { assetEndpoints } from "./assets.ts";
import { refusalOf, safetyHeaders } from "./guard.ts";
import { LiveProject, type Settings } from "./live-project.ts";

const usualPort = 4747;

/** Serves the page until the process ends, and gives its address. */
export async function startServer(port: number | undefined, settings: Settings): Promise<string> {
  const project = await LiveProject.open(settings);
  const handler = new HttpHandler(mount([...assetEndpoints(), ...apiEndpoints(project)], { onError: explain }));
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(safetyHeaders)) response.setHeader(name, value);
    const refusal = refusalOf(request);
    if (refusal) response.writeHead(403, { "content-type": "text/plain; charset=utf-8" }).end(refusal);
    else handler.listener(request, response);
  });

  const isListening = (await listen(server, port ?? usualPort)) || (port === undefined && (await listen(server, 0)));
  if (!isListening) throw new UserError(`port ${port} is in use; choose another with --port`);
  await project.watch();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** False when the port is taken. */
async function listen(server: Server, port: number): Promise<boolean> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return false;
    throw error;
  }
}
