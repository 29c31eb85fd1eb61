-- Runs, but rests while the first seat is near the end of its lap: so it reacts to what happens.
return function(seat)
  return function(state)
    return { right = seat == 1 or state.runners[1].x < 180 }
  end
end
