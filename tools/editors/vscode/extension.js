const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("cantrip").get("path");
  client = new LanguageClient("cantrip", "Cantrip", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "cantrip" }],
    synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{json,yaml,yml}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
