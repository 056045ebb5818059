// Bundles the panel into the Python package. The same sources and lock file give the same bytes.
import { cp, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { collectNotices } from "./notices.js";

const outdir = "../simmux_web/static";

const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "panel" },
    { in: "src/styles/index.css", out: "panel" },
  ],
  outdir,
  bundle: true,
  minify: true,
  lineLimit: 500,
  format: "esm",
  target: ["chrome123", "firefox124", "safari17.5"],
  conditions: ["simmux-source"],
  jsx: "automatic",
  jsxImportSource: "preact",
  metafile: true,
  banner: { js: "/*! Includes third-party libraries: see licenses.txt. */" },
});
await writeFile(`${outdir}/licenses.txt`, collectNotices(Object.keys(metafile.inputs)));
await cp("public", outdir, { recursive: true });
