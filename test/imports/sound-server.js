import { mockServer } from "../support/traffic.js";
import { SOUND } from "./support.js";

/**
 * Answers each API with its sound stream, which names no charset. A first segment of the path makes it do otherwise:
 * `/broken` drops the connection in mid-stream, `/silent` before the reply, and `/endless` never finishes.
 */
export const startSoundServer = () =>
  mockServer((request, response) => {
    const sound = Object.values(SOUND).find(({ path }) => request.url.endsWith(path));
    if (!sound) return response.writeHead(200, { "content-type": "text/html" }).end("<p>Hello");
    const manner = request.url.split("/")[1];
    if (manner === "silent") return request.socket.end();
    response.writeHead(200, { "content-type": sound.type });
    if (manner === "broken") response.write(sound.reply.slice(0, 200), () => request.socket.end());
    else if (manner === "endless") response.write(sound.reply.slice(0, 200));
    else response.end(sound.reply);
  });
