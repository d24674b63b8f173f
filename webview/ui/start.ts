import '@vscode/codicons/dist/codicon.css';
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeProgressRing,
  vsCodeTextArea,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { mount, type Component } from 'svelte';
import './base.css';

/** Shows an app. The toolkit's elements must be known before Svelte makes any. */
export function start(app: Component): void {
  provideVSCodeDesignSystem().register(
    vsCodeButton(),
    vsCodeCheckbox(),
    vsCodeProgressRing(),
    vsCodeTextArea(),
    vsCodeTextField(),
  );
  mount(app, { target: document.body });
}
