import * as vscode from 'vscode';
import { lazyProvider } from '../engine/agents/agent';
import { renewShims } from '../engine/agents/launch/shims';
import { BUILT_IN } from '../engine/agents/registry';
import { visHome } from '../engine/system/home';
import { registerActions } from './actions/commands';
import { registerTriage } from './actions/triage';
import { registerWorkspaceCommands } from './actions/workspace-commands';
import { registerBuiltIn } from './built-in/register';
import { providerKeys } from './built-in/secrets';
import { registerComments } from './comments/commands';
import { Folders } from './folders';
import { Host, setContext } from './host';
import { registerInbox } from './panels/inbox';
import { registerOutlines } from './outline/register';
import { registerPages } from './panels/pages';
import { registerPutOnPath } from './put-on-path';
import { registerRecordFiles } from './record-files';
import { registerDiffs } from './review/diffs';
import { registerPlanLenses } from './review/lenses';
import { registerReview } from './review/review';
import { registerRuns } from './runs/commands';
import { sampleAgents } from './sample';
import { registerNotifications } from './needs/notifications';
import { registerIndicators } from './needs/indicators';
import { registerSeatCommands } from './seats/commands';
import { registerStatusBar } from './status-bar';
import { agentSettings, unattendedMs, userEnvironment } from './terminals/settings';
import { Terminals } from './terminals/terminals';
import { registerDoctor } from './tools/doctor';
import { registerImport } from './tools/import';
import { registerMcp } from './tools/mcp';
import { registerRecordTree } from './trees/record-tree';
import { registerSeatsTree } from './trees/seats-tree';
import { registerWalkthrough } from './walkthrough';

let folders: Folders | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Vis', { log: true });
  const home = visHome();
  const installation = { dist: __dirname, node: process.execPath };
  folders = new Folders({
    host: 'editor',
    home,
    log,
    installation,
    unattendedMs,
    agentSettings: () => ({ ...agentSettings(), ...sampleAgents(context) }),
    providers: { [BUILT_IN]: lazyProvider(() => builtIn.provider()) },
    variables: (cwd) => userEnvironment(host, vscode.Uri.file(cwd)),
    keys: (ids) => providerKeys(context.secrets, ids),
  });
  const host: Host = new Host(context, log, home, installation, folders);
  void host.attempt(() => renewShims(home, installation));

  const builtIn = registerBuiltIn(host);
  const terminals = new Terminals(host);

  registerSeatCommands(host, terminals);
  const inbox = registerInbox(host);
  registerNotifications(host, {
    inbox,
    seat: (seat) => terminals.hasFocus(seat) || builtIn.hasFocus(seat),
  });
  registerStatusBar(host);
  registerIndicators(host, registerRecordTree(host));
  registerSeatsTree(host);
  registerActions(host);
  registerWorkspaceCommands(host);
  registerRecordFiles(host);
  registerComments(host);
  registerReview(host);
  registerDiffs(host);
  registerPlanLenses(host);
  registerOutlines(host);
  registerRuns(host, registerPages(host), inbox);
  registerTriage(host);
  registerPutOnPath(host);
  registerDoctor(host);
  registerImport(host);
  registerMcp(host);
  registerWalkthrough(host);

  const sync = (): unknown => host.folders.sync().then(() => setContext('vis.ready', true));
  host.own(vscode.workspace.onDidChangeWorkspaceFolders(sync));
  host.own(vscode.workspace.onDidGrantWorkspaceTrust(sync));
  sync();
}

export async function deactivate(): Promise<void> {
  await folders?.dispose();
}
