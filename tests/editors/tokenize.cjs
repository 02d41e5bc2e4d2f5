// Reads a JSON list of texts. For each, prints its tokens as [text, innermost scope], and how many scopes are left open.
const fs = require("node:fs");
const path = require("node:path");
const { createRequire } = require("node:module");

const manifestPath = path.resolve(__dirname, "../../editors/vscode/package.json");
const fromExtension = createRequire(manifestPath);
const oniguruma = fromExtension("vscode-oniguruma");
const textmate = fromExtension("vscode-textmate");

function tokenize(grammar, text) {
  const tokens = [];
  let stack = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const result = grammar.tokenizeLine(line, stack);
    for (const token of result.tokens) tokens.push([line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)]);
    stack = result.ruleStack;
  }
  return { tokens, open: stack.depth - 1 };
}

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(fromExtension.resolve("vscode-oniguruma/release/onig.wasm")));
  const declared = fromExtension(manifestPath).contributes.grammars[0];
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => fromExtension(`./${declared.path}`),
  });
  const grammar = await registry.loadGrammar(declared.scopeName);
  console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map((text) => tokenize(grammar, text))));
}

main();
