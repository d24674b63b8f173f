import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as vscode from 'vscode';

/** Loads `dist/webview/<app>.js` under a policy that lets nothing else run, and nothing be fetched. */
export function loadApp(
  webview: vscode.Webview,
  dist: string,
  app: string,
  imageRoots: string[] = [],
): void {
  const folder = join(dist, 'webview');
  const address = (file: string): string =>
    webview.asWebviewUri(vscode.Uri.file(join(folder, file))).toString();
  const nonce = randomBytes(16).toString('base64');
  const own = webview.cspSource;
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${own} 'nonce-${nonce}'; font-src ${own}; img-src ${own} data:`;
  webview.options = {
    enableScripts: true,
    localResourceRoots: [folder, ...imageRoots].map((path) => vscode.Uri.file(path)),
  };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Vis</title>
    <link rel="stylesheet" href="${address(`${app}.css`)}">
  </head>
  <body><script nonce="${nonce}" src="${address(`${app}.js`)}"></script></body>
</html>`;
}
