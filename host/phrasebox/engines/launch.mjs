// Runs guest/serve_ulab.py in MicroPython's WebAssembly build: node launch.mjs PACKAGE_FOLDER FRAME_BYTES
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";

const [packageFolder, frameBytes] = process.argv.slice(2);
const { loadMicroPython } = await import(pathToFileURL(join(packageFolder, "micropython.mjs")));
const python = await loadMicroPython({ url: join(packageFolder, "micropython-ulab.wasm"), stdout: console.error });

// It cannot see the real file system, so it gets a copy of the working folder.
for (const path of readdirSync(".", { recursive: true }).sort()) {
  const copy = path.replaceAll(sep, "/");
  if (statSync(path).isDirectory()) python.FS.mkdir(copy);
  else python.FS.writeFile(copy, readFileSync(path));
}
python.runPython("from serve_ulab import answer");
console.log("{}");

let request = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  request = Buffer.concat([request, chunk]);
  if (request.length < 4 || request.length < 4 + request.readUInt16LE() * Number(frameBytes)) continue;
  python.FS.writeFile("request", request);
  python.runPython("answer()");
  process.stdout.write(python.FS.readFile("reply"));
  request = Buffer.alloc(0);
}
