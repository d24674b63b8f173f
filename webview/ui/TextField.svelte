<script lang="ts">
  import type { TextField } from '@vscode/webview-ui-toolkit';

  let {
    label,
    hint,
    value = $bindable(),
  }: { label: string; hint?: string; value: string } = $props();
</script>

<vscode-text-field
  placeholder={hint ?? label}
  {value}
  oninput={(event: Event) => (value = (event.currentTarget as TextField).value)}
>
  {label}
</vscode-text-field>

<style>
  vscode-text-field {
    flex: 0 1 240px;
    min-width: 100px;
  }
</style>
