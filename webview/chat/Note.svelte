<script lang="ts">
  import Icon from '../ui/Icon.svelte';

  let { icon, text }: { icon: string; text: string } = $props();
</script>

<p class={[icon, 'muted']}>
  <Icon name={icon === 'loading' ? 'loading codicon-modifier-spin' : icon} /><span>{text}</span>
</p>

<style>
  p {
    display: flex;
    gap: 6px;
    align-items: start;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  p > :global(.codicon) {
    margin-top: 1px;
  }
  .error > :global(.codicon) {
    color: var(--vscode-errorForeground);
  }
</style>
