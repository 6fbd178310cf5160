// Starts `prime-configs server`, and tells it whether the workspace is trusted.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let latestStart = Promise.resolve();

async function stop() {
  if (client?.isRunning()) await client.dispose().catch(() => {});
}

async function start(context) {
  await stop();
  const command = workspace.getConfiguration("prime-configs").get("path");
  // It starts outside the workspace, so that neither the system nor Python finds a program or a module in there.
  const server = { command, args: ["server"], options: { cwd: context.extensionPath } };
  client = new LanguageClient("prime-configs", server, {
    documentSelector: [{ scheme: "file", pattern: "**/*.{toml,yaml,yml,json,sh,bash,sbatch,slurm}" }],
    initializationOptions: { trusted: workspace.isTrusted },
  });
  await client.start().catch(() => {}); // The client itself shows why it failed.
}

exports.activate = (context) => {
  const restart = () => (latestStart = latestStart.then(() => start(context)));
  context.subscriptions.push(
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("prime-configs") && restart()),
  );
  restart();
};

exports.deactivate = stop;
