function [numbers, sizes, labels] = pca_conformance_batch (folder, name, data, plan, roles, samples, keyword, row_keyword, column_keyword, params)
  % Call the function NAME in FOLDER on each matrix packed in DATA, where its weights follow it.
  % A row of PLAN is [rows, columns, is single, k, outputs, row weights, column weights].
  % Everything travels in flat values, because oct2py converts each cell of a cell array slowly.
  % ROLES lists the arguments: 1 the data, 2 the count, 3 an empty matrix, 4 the row weights,
  % 5 the mean, 6 and 7 the numbers of samples and variables. SAMPLES is the dimension of the former.
  % A row of SIZES is [problem, rows, columns, kind]; kind 0 double, 1 single, 2 complex, 3 error.
  crash_dumps_octave_core (false);
  sighup_dumps_octave_core (false);
  sigquit_dumps_octave_core (false);
  sigterm_dumps_octave_core (false);
  warning ("off", "all");
  problems = rows (plan);
  calls = numbers = sizes = labels = cell (problems, 1);
  used = 0;
  for i = 1:problems
    ends = used + cumsum ([plan(i, 1) * plan(i, 2), plan(i, 6:7)]);
    X = reshape (data(used + 1:ends(1)), plan(i, 1:2));
    w = data(ends(1) + 1:ends(2))(:);
    named = {};
    if (plan(i, 6) && ! isempty (row_keyword))
      named = [row_keyword, {w}];
    end
    if (plan(i, 7))
      named = [named, column_keyword, {data(ends(2) + 1:ends(3))(:)'}];
    end
    if (! plan(i, 6))
      w = ones (plan(i, 1), 1);
    end
    used = ends(3);
    if (plan(i, 3))
      X = single (X);
    end
    k = {};
    if (plan(i, 4))
      k = [keyword, {plan(i, 4)}];
    end
    given = {{X}, k, {[]}, {w}, {}, {plan(i, samples)}, {plan(i, 3 - samples)}};
    if (any (roles == 5))
      given{5} = {sum(X, samples) / plan(i, samples)};
    end
    calls{i} = [given{roles}, params, named];
  end
  [results, failures] = call_in (char (folder), name, calls, plan(:, 5));
  positions = arrayfun (@num2str, (1:max (plan(:, 5)))', "UniformOutput", false);
  for i = 1:problems
    try
      if (! isempty (failures{i}))
        rethrow (failures{i});
      end
      values = results{i};
      names = positions(1:plan(i, 5));
      for j = find (cellfun ("isclass", values, "struct") & cellfun ("numel", values) == 1)'
        fields = fieldnames (values{j});
        if (j > 1)
          fields = strcat ([names{j}, "."], fields);
        end
        names = [names; fields];
        values = [values; struct2cell(values{j})];
      end
      usable = cellfun ("isnumeric", values) & ! cellfun ("isempty", values);
      values = values(usable);
      heights = cellfun ("size", values, 1);
      kinds = max (cellfun ("isclass", values, "single"), 2 * ! cellfun ("isreal", values));
      found = [i + 0 * heights, heights, cellfun("numel", values) ./ heights, kinds];
      for j = 1:numel (values)
        value = double (full (values{j}(:)));
        values{j} = real (value);
        if (kinds(j) == 2)
          values{j} = [values{j}; imag(value)];
        end
      end
      numbers{i} = vertcat (values{:});
      sizes{i} = found;
      labels{i} = names(usable);
    catch failure
      sizes{i} = [i, 0, 0, 3];
      labels{i} = {strrep([failure.message, place_of(failure, char (folder))], "\n", " ")};
    end
  end
  % A leading row keeps each value from being empty.
  numbers = vertcat (0, numbers{:});
  sizes = vertcat ([0, 0, 0, 0], sizes{:});
  labels = vertcat ({""}, labels{:});
  labels = [0, double(sprintf ("%s\n", labels{2:end}))];
end

function place = place_of (failure, folder)
  % The innermost line of a file in FOLDER.
  place = "";
  for frame = failure.stack(:)'
    [parent, name, ending] = fileparts (frame.file);
    if (strcmp (parent, folder) && frame.line > 0)
      place = sprintf (" (%s%s, line %d)", name, ending, frame.line);
      return;
    end
  end
end

function [results, failures] = call_in (folder, name, calls, counts)
  % Files in FOLDER can replace any function, hence builtin.
  % No function file may be called before: Octave would keep it in place of the folder's own.
  home = pwd ();
  results = failures = cell (size (calls));
  blank = cell (builtin ("max", counts), 1);
  problems = numel (calls);
  unwind_protect
    builtin ("cd", folder);
    folder = builtin ("pwd");
    target = builtin ("str2func", name);
    for i = 1:problems
      try
        values = blank(1:counts(i));
        [values{:}] = target (calls{i}{:});
        results{i} = values;
      catch failure
        failures{i} = failure;
      end
      if (! builtin ("strcmp", builtin ("pwd"), folder))
        builtin ("cd", folder);
      end
    end
  unwind_protect_cleanup
    builtin ("cd", home);
  end_unwind_protect
end
