<script lang="ts">
  import type { Checkbox } from '@vscode/webview-ui-toolkit';

  let { label, checked = $bindable() }: { label: string; checked: boolean } = $props();
</script>

<vscode-checkbox
  {checked}
  onchange={(event: Event) => (checked = (event.currentTarget as Checkbox).checked)}
>
  {label}
</vscode-checkbox>
