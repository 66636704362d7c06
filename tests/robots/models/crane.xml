<!-- Every kind of joint, tendon and actuator that is honoured. Nothing touches or meets a limit. -->
<mujoco model="crane/1">
  <compiler settotalmass="6"/>
  <option timestep="0.0001"/>
  <include file="crane_assets.xml"/>
  <default>
    <joint damping="0.05" armature="0.01"/>
    <geom type="capsule" size="0.02" contype="0" conaffinity="1"/>
  </default>
  <worldbody>
    <site name="hook" pos="0.3 0.2 1.6"/>
    <body name="cart" pos="0 0 1" quat="2 0 0 1">
      <joint name="rail" type="slide" axis="1 0 0" stiffness="20" springref="0.1" ref="0.05"/>
      <joint name="swivel" axis="0 0 1" pos="0.02 0 0" range="-170 170"/>
      <joint name="lean" axis="1 2 0.5" pos="0 0.03 0" stiffness="30" springref="-10" ref="20"/>
      <geom type="ellipsoid" size="0.1 0.06 0.04" euler="10 20 30"/>
      <body name="boom" pos="0.1 0 0" gravcomp="1">
        <joint name="luff" axis="0 1 0" range="-120 120" ref="15"/>
        <geom fromto="0 0 0 0.3 0 0"/>
        <geom type="mesh" mesh="wedge" pos="0.1 0 0.03" contype="0" conaffinity="0"/>
        <site name="middle" pos="0.15 0 0.05"/>
        <body name="mount" pos="0.3 0 0">
          <body name="jib">
            <joint name="fold" axis="0 1 0" springdamper="0.2 0.5"/>
            <geom fromto="0 0 0 0.2 0 0"/>
            <body name="tip" pos="0.2 0 0">
              <joint name="curl" axis="0 1 0"/>
              <geom type="mesh" mesh="spike"/>
              <site name="end" pos="0.05 0 0"/>
              <body name="load" pos="0.1 0 0">
                <joint name="sling" type="ball" stiffness="0.2"/>
                <geom type="box" size="0.03 0.02 0.05" pos="0.02 0 -0.06"/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <tendon>
    <fixed name="both" stiffness="0.5" damping="0.02" springlength="0.2">
      <joint joint="fold" coef="1"/>
      <joint joint="curl" coef="-0.5"/>
    </fixed>
    <spatial name="rope" stiffness="15" damping="0.5">
      <site site="hook"/>
      <site site="middle"/>
      <pulley divisor="2"/>
      <site site="hook"/>
      <site site="end"/>
    </spatial>
  </tendon>
  <actuator>
    <motor name="push" joint="rail" gear="5" ctrlrange="-1 0.5"/>
    <motor name="push_more" joint="rail" gear="-2" forcerange="-0.1 0.2"/>
    <velocity name="slew" joint="swivel" kv="2" gear="2"/>
    <position name="lift" joint="luff" kp="8" dampratio="0.7" inheritrange="0.1"/>
    <position name="grip" tendon="both" kp="2" kv="0.1" gear="1.5" forcerange="-0.4 0.6"/>
    <general name="odd" joint="curl" gaintype="affine" gainprm="0.2 -0.1 0.01"
             biastype="affine" biasprm="0.05 0.1 0.005"/>
    <motor name="winch" tendon="rope" gear="-3"/>
    <position name="lagging" joint="fold" kp="1" timeconst="0.05"/>
    <intvelocity name="creeping" joint="lean" kp="3" actrange="-0.05 0.05"/>
    <general name="soft" joint="curl" dyntype="filter" dynprm="0.1" gainprm="0.1"/>
  </actuator>
</mujoco>
