-- Nothing happens: the game is here for its view.
return {
  tick_rate = 10,
  seats = 1,
  buttons = { "action" },
  init = function()
    return {}
  end,
  tick = function() end,
}
