<script lang="ts">
  import Button from './Button.svelte';
  import Icon from './Icon.svelte';

  let { text, dismiss }: { text: string; dismiss?: () => void } = $props();
</script>

<div class="inline" role="alert">
  <Icon name="warning" />
  <p>{text}</p>
  {#if dismiss}<Button label="Dismiss" icon="close" onclick={dismiss} />{/if}
</div>

<style>
  div {
    gap: 8px;
    padding: 6px 10px;
    border: 1px solid var(--vscode-inputValidation-warningBorder);
    background: var(--vscode-inputValidation-warningBackground);
  }
  p {
    flex: 1;
    overflow-wrap: anywhere;
  }
</style>
