// Starts `backline lsp`, which does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("backline").get("command");
  client = new LanguageClient(
    "backline",
    "Backline",
    { command, args: ["lsp"] },
    {
      documentSelector: [
        { scheme: "file", language: "backline" },
        { scheme: "file", pattern: "**/*.toml" },
      ],
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{rules,toml}") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
