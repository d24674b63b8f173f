import type * as vscode from 'vscode';
import type { RouterHost } from '../../engine/loop/router/host';
import { editorModel } from './editor-model';

export function secretName(providerId: string): string {
  return `vis.provider.${providerId}`;
}

export function routerHost(secrets: vscode.SecretStorage): RouterHost {
  return { secret: async (id) => secrets.get(secretName(id)), editorModel };
}
