/** Generates the wire types from schemas/. With `--check` it writes nothing, and exits with 1 if a file is stale. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { compile } from "json-schema-to-typescript";

const SCHEMA_DIRECTORY = join(import.meta.dirname, "../../schemas");
const OUTPUT_DIRECTORY = join(import.meta.dirname, "../gloaming_foundry/client");

/**
 * Read the schema `filename`, and return it with its keywords in the form that the compiler needs.
 * @param {string} filename
 */
function readSchema(filename) {
  return JSON.parse(readFileSync(join(SCHEMA_DIRECTORY, filename), "utf8"), (_key, value) => {
    if (!value?.$ref) return value;
    // A keyword beside `$ref` would make the compiler declare a numbered copy of the referenced type.
    const { $ref, description } = value;
    return description ? { description, allOf: [{ $ref }] } : { $ref };
  });
}

/**
 * Return `schema` with each definition that `importedSchema` also has replaced by its name, and the names that it uses.
 * @param {any} schema
 * @param {any} importedSchema
 */
function externalizeDefinitions(schema, importedSchema) {
  const isImported = (/** @type {string} */ name) => isDeepStrictEqual(schema.$defs[name], importedSchema.$defs[name]);
  const $defs = Object.fromEntries(Object.entries(schema.$defs).filter(([name]) => !isImported(name)));
  const importedNames = new Set();
  const localSchema = JSON.parse(JSON.stringify({ ...schema, $defs }), (_key, value) => {
    const name = value?.$ref?.split("/").at(-1);
    if (!name || !isImported(name)) return value;
    importedNames.add(name);
    return { tsType: name };
  });
  return { localSchema, importedNames: [...importedNames].sort() };
}

/**
 * Return the TypeScript declarations of `schema`.
 * @param {any} schema
 * @param {{filename: string, rootName: string, imports?: string}} options `rootName` names the union of its frames.
 */
function compileSchema(schema, { filename, rootName, imports = "" }) {
  return compile({ ...schema, title: rootName, description: `${schema.title}.` }, rootName, {
    additionalProperties: false,
    bannerComment: `// Generated from schemas/${filename} by \`npm run generate-types\`. Do not edit.\n\n${imports}`,
    style: { printWidth: 120, bracketSpacing: true },
  });
}

const { values: flags } = parseArgs({ options: { check: { type: "boolean" } } });
const wireSchema = readSchema("wire.json");
const { localSchema, importedNames } = externalizeDefinitions(readSchema("foundry.json"), wireSchema);
const declarationsByFilename = {
  "types.d.ts": await compileSchema(wireSchema, { filename: "wire.json", rootName: "WireFrame" }),
  "foundry-types.d.ts": await compileSchema(localSchema, {
    filename: "foundry.json",
    rootName: "FoundryFrame",
    imports: `import type { ${importedNames.join(", ")} } from "./types.js";`,
  }),
};

for (const [filename, declarations] of Object.entries(declarationsByFilename)) {
  const path = join(OUTPUT_DIRECTORY, filename);
  if (!flags.check) {
    writeFileSync(path, declarations);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== declarations) {
    console.error(`client/${filename} does not match schemas/. Run \`npm run generate-types\` in foundry-module.`);
    process.exitCode = 1;
  }
}
