// An adapter for the npm package ml-pca.
// To use it as a template, change `greeting` and `answer`. See docs/protocol.md.
const { createInterface } = require("node:readline");

// Look in the working directory, then in NODE_PATH, wherever this file lies.
const load = require("node:module").createRequire(`${process.cwd()}/`);

function greeting() {
  const versions = { "ml-pca": load("ml-pca/package.json").version, node: process.versions.node };
  return { features: ["pickle"], versions };
}

function answer(X, heldOut, route, params) {
  const { PCA } = load("ml-pca");
  const fitted = new PCA(X, params);
  const pca = route === "pickle" ? PCA.load(JSON.parse(JSON.stringify(fitted))) : fitted;
  const scores = pca.predict(X);
  return {
    mean: pca.toJSON().means,
    components: pca.getEigenvectors().to2DArray(),
    variances: pca.getEigenvalues(),
    ratios: pca.getExplainedVariance(),
    scores: scores.to2DArray(),
    reconstruction: pca.invert(scores).to2DArray(),
    held_scores: pca.predict(heldOut).to2DArray(),
    ...(route === "pickle" && { earlier_scores: fitted.predict(heldOut).to2DArray() }),
  };
}

function decode({ data, shape: [rows, columns] }) {
  const bytes = Buffer.from(data, "base64");
  return Array.from({ length: rows }, (_, i) =>
    Array.from({ length: columns }, (_, j) => bytes.readDoubleLE(8 * (i * columns + j))),
  );
}

function encode(array) {
  const shape = Array.isArray(array[0]) ? [array.length, array[0].length] : [array.length];
  const values = array.flat();
  const bytes = Buffer.alloc(8 * values.length);
  values.forEach((value, i) => bytes.writeDoubleLE(value, 8 * i));
  return { dtype: "float64", shape, data: bytes.toString("base64") };
}

function reply(request, params) {
  const { X, held_out: heldOut, route } = request;
  const outputs = Object.entries(answer(decode(X), decode(heldOut), route, params));
  return { outputs: Object.fromEntries(outputs.map(([name, array]) => [name, encode(array)])) };
}

function send(head, body) {
  try {
    console.log(JSON.stringify({ ...head, ...body() }));
  } catch (error) {
    console.log(JSON.stringify({ ...head, error: String(error).split("\n")[0] }));
  }
}

let hello;
createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (hello) {
    send({ id: message.id }, () => reply(message, hello.params));
  } else {
    hello = message;
    send({ protocol: 1 }, greeting);
  }
});
