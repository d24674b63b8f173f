import * as vscode from 'vscode';
import { whyNot } from '../../engine/resources/types/manifest';
import { resourceAt } from '../files';
import type { Host } from '../host';
import { OUTLINE, outlineAt } from '../outline/document';

const TOP = new vscode.Range(0, 0, 0, 0);

/** Approve and Request Changes, above a plan that waits for the user. */
export function registerPlanLenses(host: Host): void {
  const changes = host.own(new vscode.EventEmitter<void>());
  host.folders.onChange(() => changes.fire());
  host.folders.onEvent(({ event }) => event.type === 'plan' && changes.fire());
  const provideCodeLenses = ({ uri }: vscode.TextDocument): vscode.CodeLens[] => {
    const outline = outlineAt(host.folders, uri);
    const engine = outline?.engine ?? host.folders.containing(uri);
    const plan = outline?.plan ?? (engine && resourceAt(engine, uri));
    if (!engine || !plan || !vscode.workspace.isTrusted) return [];
    const { lane, isApproved } = engine.states()(plan);
    const goesOn =
      isApproved && whyNot(engine.environment.type(plan.type), 'continue', plan) === null;
    const lens = (title: string, command: string): vscode.CodeLens =>
      new vscode.CodeLens(TOP, {
        title,
        command,
        arguments: [{ root: engine.root, ref: plan.ref }],
      });
    const toOutline = outline ? [] : [lens('$(list-tree) Edit Outline', 'vis.editOutline')];
    if (lane !== 'needs-you') return toOutline;
    return [
      goesOn
        ? lens('$(debug-continue) Continue', 'vis.continue')
        : lens('$(check) Approve', 'vis.approve'),
      lens('$(request-changes) Request Changes', 'vis.reject'),
      lens('$(diff) Changes Since My Review', 'vis.changesSinceReview'),
      ...toOutline,
    ];
  };
  const selector = [
    { scheme: 'file', pattern: '**/.vis/environments/*/plan/*.md' },
    { scheme: OUTLINE },
  ];
  host.own(
    vscode.languages.registerCodeLensProvider(selector, {
      provideCodeLenses,
      onDidChangeCodeLenses: changes.event,
    }),
  );
}
