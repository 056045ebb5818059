// Collects the licence notices that must be distributed with the bundle.
import { existsSync, readFileSync } from "node:fs";

const RULE = `\n\n${"-".repeat(80)}\n\n`;
// The packages under this licence do not include its text. TypeScript's does.
const APACHE = "../../node_modules/typescript/LICENSE";

const read = (path) => readFileSync(path, "utf8").replaceAll("\r", "").trimEnd();
const getPackageDirectory = (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];

/** Return, for each package that owns one of the files, its LICENSE or else its file headers. */
export function collectNotices(files) {
  const directories = [...new Set(files.map(getPackageDirectory))].filter(Boolean).sort();
  const sections = directories.map((directory) => {
    const { name, version, license } = JSON.parse(read(`${directory}/package.json`));
    const notices = existsSync(`${directory}/LICENSE`)
      ? [read(`${directory}/LICENSE`)]
      : files.filter((file) => getPackageDirectory(file) === directory).flatMap(readHeader);
    if (notices.length === 0) throw new Error(`${name} is bundled, and no notice of its licence was found.`);
    return [`${name} ${version}: ${license}`, ...new Set(notices.sort())].join("\n\n");
  });
  return `${["The simmux panel includes these libraries.", ...sections, read(APACHE)].join(RULE)}\n`;
}

function readHeader(file) {
  const header = /^\/\/ Copyright.*(\n\/\/.*)*/.exec(read(file));
  return header ? [header[0].replace(/^\/\/ ?/gm, "")] : [];
}
