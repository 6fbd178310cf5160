-- Edits a config in Neovim, with its own client. .ci/neovim runs this.
local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 20), what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
end

local function ask(method, line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return vim.inspect(client:request_sync("textDocument/" .. method, params, 60000, 0).result)
end

local wide = 'trainer = { model.name = "😀é", optim.lrr = 1e-5 }'
vim.cmd("filetype on")
vim.cmd.edit("rl.toml")
vim.api.nvim_buf_set_lines(0, 0, -1, true, { wide, "[[orchestrator.train.source]]", 'env.taskset.id = "counting"' })
wait_for("the typo", function()
  return #vim.diagnostic.get(0) == 1
end)
local typo = vim.diagnostic.get(0)[1]
assert(wide:sub(typo.col + 1, typo.end_col):match("^[%w.]*lrr$"), vim.inspect(typo))

vim.lsp.buf.code_action({ apply = true, context = { only = { "source.fixAll" } } })
wait_for("the fix", function()
  return #vim.diagnostic.get(0) == 0
end)
assert(vim.fn.getline(1) == wide:gsub("lrr", "lr"), vim.fn.getline(1))

local column = wide:find("lrr")
assert(ask("hover", 1, column):find("The peak learning rate"))
assert(ask("completion", 1, column):find("max_norm"))
assert(ask("definition", 1, column):find("prime_rl/configs/rl.py"))
print("Neovim shows the typo, fixes it, and looks up the key\n")
