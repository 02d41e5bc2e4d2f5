// Starts `dflow lsp`, which does all the work.
import { window, workspace, type ExtensionContext } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("dflow").get("path", "dflow");
  const fileEvents = workspace.createFileSystemWatcher("**/*.dflow");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient(
    "dflow",
    { command, args: ["lsp"] },
    {
      documentSelector: [
        { language: "dflow", scheme: "file" },
        { language: "dflow", scheme: "untitled" },
      ],
      synchronize: { fileEvents },
    },
  );
  try {
    await client.start();
  } catch (error) {
    void window.showErrorMessage(`Cannot run ${command}. Put it on the PATH, or set dflow.path. ${String(error)}`);
  }
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
