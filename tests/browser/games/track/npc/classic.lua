-- Stands still, so that whatever moves in a lane is a person's doing.
return function()
  return function()
    return nil, 24
  end
end
